/* libfastid: the functions of fastid.h, for programs that do not run Python.
 *
 * The kernels are Cython modules that find each other through Python's import. So an interpreter
 * is started to load them, and is never used again.
 */
#define FASTID_LIBRARY
#include <Python.h>
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>

#include "../include/fastid.h"

/* An empty stand-in for the package keeps NumPy, and the threads of its BLAS, out of the host. */
static const char load_kernels[] =
    "import os, sys\n"
    "package = sys.modules['fastid'] = type(sys)('fastid')\n"
    "package.__path__ = [os.path.dirname(os.path.dirname(os.path.realpath(library)))]\n"
    "import fastid.capi\n";

static int has_python;

static int start_interpreter(const char *libpython) {
    PyPreConfig early;
    PyConfig config;
    /* Isolated: it reads no environment, and leaves the locale, signals and stdio alone. */
    PyPreConfig_InitIsolatedConfig(&early);
    early.utf8_mode = 1;
    PyConfig_InitIsolatedConfig(&config);
    config.site_import = config.write_bytecode = config.pathconfig_warnings = 0;
    PyStatus status = Py_PreInitialize(&early);
    /* Python looks for its standard library in the folders above its executable. */
    if (!PyStatus_Exception(status))
        status = PyConfig_SetBytesString(&config, &config.executable, libpython);
    if (!PyStatus_Exception(status)) status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status))
        snprintf(fastid_module.failure, sizeof fastid_module.failure,
                 "fastid could not start the Python of %s: %s", libpython,
                 status.err_msg ? status.err_msg : "it exited");
    return !PyStatus_Exception(status);
}

static int import_kernels(const char *library) {
    PyObject *names = Py_BuildValue("{sN}", "library", PyUnicode_DecodeFSDefault(library));
    PyObject *done = names ? PyRun_String(load_kernels, Py_file_input, names, names) : NULL;
    if (!done) fastid_note_failure();
    Py_XDECREF(done);
    Py_XDECREF(names);
    return done != NULL;
}

static void start_python(void) {
    Dl_info python, own;
    fenv_t environment;
    has_python = Py_IsInitialized();
    if (has_python) return;
    dladdr(dlsym(RTLD_DEFAULT, "Py_IsInitialized"), &python);
    dladdr(&has_python, &own);
    /* If the host loaded us as a plug-in, the modules could not otherwise see Python's symbols.
     * Neither library may be unloaded once the interpreter runs. */
    dlopen(python.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL | RTLD_NODELETE);
    dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    char *libpython = realpath(python.dli_fname, NULL);
    feholdexcept(&environment);
    if (start_interpreter(libpython ? libpython : python.dli_fname)) {
        has_python = import_kernels(own.dli_fname);
        PyEval_SaveThread();
    }
    fesetenv(&environment);
    free(libpython);
}

static int fastid_find_python(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_python);
    return has_python;
}
