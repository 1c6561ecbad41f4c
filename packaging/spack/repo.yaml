repo:
  namespace: anypapi
