#include "tools/json.h"
#include "tools/cli.h"

void cli_json_optional(struct anp_json *json, const char *key, const char *text)
{
    anp_json_text(json, key, text[0] ? text : NULL);
}

const char *const cli_json_modes[3] = {"user", "kernel", "hypervisor"};

void cli_json_domain(struct anp_json *json, uint32_t domain)
{
    anp_json_array(json, "domain");
    for (size_t i = 0; i < ANP_LENGTH(cli_json_modes); i++)
        if (domain & (1U << i))
            anp_json_text(json, NULL, cli_json_modes[i]);
    anp_json_end(json);
}

void cli_json_trial(struct anp_json *json, const struct trial *trial)
{
    anp_json_bool(json, "available", !trial->error);
    anp_json_text(json, "backend", trial->error ? NULL : anypapi_backend_name(trial->backend));
    cli_json_optional(json, "reason", trial->reason);
}
