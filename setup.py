"""Builds the Cython core. Metadata is in pyproject.toml.

FASTID_OPENMP is auto (the default), required or off.
FASTID_SANITIZE=1 builds with AddressSanitizer and UBSan.
"""

import os
import sys
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

CORE = Path("fastid/_ext")
LIBRARY = "libfastid"  # not a module, but what C and Fortran programs link to
# Contraction is off so that the deciding distances round alike on every processor.
COMPILE_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
COMPILE_FLAGS += ["-fno-strict-aliasing", "-Wno-psabi"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
OPENMP_PROBE = "#include <omp.h>\nint main(void) { return !omp_get_max_threads(); }\n"


def openmp_candidates() -> list[tuple[list[str], list[str]]]:
    """Compile and link flags to try: GCC's and Clang's, then Apple Clang's with libomp."""
    candidates = [(["-fopenmp"], ["-fopenmp"])]
    if sys.platform == "darwin":
        candidates += [
            (["-Xpreprocessor", "-fopenmp", f"-I{home}/include"], [f"-L{home}/lib", "-lomp"])
            for home in ("/opt/homebrew/opt/libomp", "/usr/local/opt/libomp")
        ]
    return candidates


class BuildCore(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        if fullname.endswith(LIBRARY):
            return os.path.join(*fullname.split(".")) + ".so"
        return super().get_ext_filename(fullname)

    def openmp_flags(self) -> tuple[list[str], list[str]]:
        choice = os.environ.get("FASTID_OPENMP", "auto")
        if choice not in ("auto", "required", "off"):
            sys.exit(f"FASTID_OPENMP is {choice!r}; it must be auto, required or off")
        for compiling, linking in openmp_candidates() if choice != "off" else []:
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder, "probe.c")
                source.write_text(OPENMP_PROBE)
                try:
                    objects = self.compiler.compile([str(source)], folder, extra_postargs=compiling)
                    self.compiler.link_executable(objects, "probe", folder, extra_postargs=linking)
                except (CompileError, LinkError):
                    continue
            return compiling, linking
        if choice == "required":
            sys.exit("FASTID_OPENMP is required, but the compiler has no OpenMP")
        self.warn("building without OpenMP: fastid will use one thread")
        return [], []

    def build_extensions(self) -> None:
        compiling, linking = self.openmp_flags()
        for extension in self.extensions:
            extension.extra_compile_args += COMPILE_FLAGS
            if extension.name.endswith(".job"):  # the only module that starts threads
                extension.extra_compile_args += compiling
                extension.extra_link_args += linking
            if os.environ.get("FASTID_SANITIZE"):
                extension.extra_compile_args += [*SANITIZERS, "-O1", "-g1"]
                extension.extra_link_args += SANITIZERS
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()


def extension(source: Path) -> Extension:
    is_kernels = source.stem == "kernels"
    return Extension(
        ".".join(source.with_suffix("").parts),
        [str(source), *(map(str, sorted(CORE.glob("simd/*.c"))) if is_kernels else [])],
        include_dirs=[str(CORE)],
        depends=list(map(str, CORE.glob("**/*.h") if is_kernels else [CORE / "platform.h"])),
    )


library = Extension(
    f"fastid._ext.{LIBRARY}",
    [str(CORE / f"{LIBRARY}.c")],
    libraries=["dl", "m", "pthread"],
    depends=list(map(str, Path("fastid/include").glob("*.h"))),
)


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(CORE.parent.glob("**/*.pyx"))] + [library],
        build_dir="build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "cpow": True,
            "auto_pickle": False,
        },
    ),
    cmdclass={"build_ext": BuildCore},
)
