import os

from spack.package import *


class Anypapi(AutotoolsPackage):
    """Counts performance events through PAPI, the kernel or a simulator,
    and has a drop-in libpapi."""

    # The recipe comes with the source, so Spack takes the tarball from the current directory.
    # It cannot hold that tarball's checksum. "spack dev-build" builds a checkout instead.
    manual_download = True
    url = f"file://{os.getcwd()}/anypapi-0.3.0.tar.gz"

    license("BSD-3-Clause")

    version("0.3.0")

    variant("papi", default=False, description="Make Spack's PAPI the default one")
    variant("simulator", default=True, description="Build the simulated CPU, a Valgrind tool")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("libtool", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("jansson")
    depends_on("libpfm4")
    depends_on("papi+shared", when="+papi")
    depends_on("valgrind", when="+simulator", type=("build", "link", "run"))

    def configure_args(self):
        arguments = self.with_or_without("valgrind", variant="simulator")
        if self.spec.satisfies("+papi"):
            arguments.append(f"--with-papi={self.spec['papi'].prefix}")
        return arguments
