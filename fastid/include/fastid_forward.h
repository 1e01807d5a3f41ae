/* Private to fastid.h: forwards each function to its namesake in the module fastid.capi. */

#define FASTID_FUNCTIONS(X)                                                                    \
    X(strerror) X(mle) X(mle_local) X(mle_curve) X(graph_length) X(extract_patches)            \
    X(index_create) X(index_query) X(index_free)

#define FASTID_MEMBER(name) __typeof__(fastid_##name) *name;
static struct {
    int loaded;
    char failure[512];
    FASTID_FUNCTIONS(FASTID_MEMBER)
} fastid_module;

/* Returns 0, with `failure` set, if there is no interpreter. */
#ifdef FASTID_LIBRARY
static int fastid_find_python(void);
#else
static inline int fastid_find_python(void) {
    if (!Py_IsInitialized())
        snprintf(fastid_module.failure, sizeof fastid_module.failure, "%s",
                 "fastid could not start: with Python.h included, Python must be running");
    return Py_IsInitialized();
}
#endif

/* Turns the pending exception into `failure`. The first stays, as another thread may hold it. */
static inline void fastid_note_failure(void) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *text = value ? PyObject_ASCII(value) : NULL;
    const char *reason = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    if (!fastid_module.failure[0])
        snprintf(fastid_module.failure, sizeof fastid_module.failure, "fastid could not start: %s",
                 reason ? reason : "its module did not load");
    Py_XDECREF(text); Py_XDECREF(type); Py_XDECREF(value); Py_XDECREF(traceback);
    PyErr_Clear();
}

static inline void *fastid_look_up(PyObject *functions, const char *name) {
    PyObject *capsule = functions ? PyDict_GetItemString(functions, name) : NULL;
    return capsule ? PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)) : NULL;
}

/* The GIL is the only lock: a second one, taken in the other order, could deadlock. */
static inline int fastid_load(void) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *module = PyImport_ImportModule("fastid.capi");
    PyObject *functions = module ? PyObject_GetAttrString(module, "__pyx_capi__") : NULL;
    int loaded = fastid_module.loaded;
    if (!loaded) {
#define FASTID_FIND(name)                                                                      \
    (fastid_module.name = (__typeof__(fastid_module.name))fastid_look_up(functions, "fastid_" #name)) &&
        loaded = FASTID_FUNCTIONS(FASTID_FIND) 1;
        __atomic_store_n(&fastid_module.loaded, loaded, __ATOMIC_RELEASE);
    }
    if (!loaded || !functions) fastid_note_failure();
    Py_XDECREF(functions); Py_XDECREF(module);
    PyGILState_Release(state);
    return loaded;
}

FASTID_API int fastid_start(void) {
    if (__atomic_load_n(&fastid_module.loaded, __ATOMIC_ACQUIRE)) return FASTID_OK;
    return fastid_find_python() && fastid_load() ? FASTID_OK : FASTID_NOT_STARTED;
}

#define FASTID_FORWARD(name, ...)                                                              \
    return fastid_start() ? (int)FASTID_NOT_STARTED : fastid_module.name(__VA_ARGS__)

FASTID_API const char *fastid_strerror(int status) {
    return fastid_start() ? fastid_module.failure : fastid_module.strerror(status);
}

FASTID_API int fastid_mle(const double *x, int64_t n_samples, int64_t n_features, int64_t k,
                          double *dimension) {
    FASTID_FORWARD(mle, x, n_samples, n_features, k, dimension);
}

FASTID_API int fastid_mle_local(const double *x, int64_t n_samples, int64_t n_features, int64_t k,
                                int n_threads, fastid_estimate *estimate, double *local) {
    FASTID_FORWARD(mle_local, x, n_samples, n_features, k, n_threads, estimate, local);
}

FASTID_API int fastid_mle_curve(const double *x, int64_t n_samples, int64_t n_features,
                                int64_t k_max, int n_threads, double *inverse, double *direct) {
    FASTID_FORWARD(mle_curve, x, n_samples, n_features, k_max, n_threads, inverse, direct);
}

FASTID_API int fastid_graph_length(const double *x, int64_t n_samples, int64_t n_features,
                                   int64_t k, double gamma, int n_threads,
                                   fastid_estimate *estimate) {
    FASTID_FORWARD(graph_length, x, n_samples, n_features, k, gamma, n_threads, estimate);
}

FASTID_API int fastid_extract_patches(const double *images, int64_t n_images, int64_t height,
                                      int64_t width, const uint8_t *mask, int64_t size,
                                      int64_t stride, int n_threads, int64_t capacity,
                                      double *patches, uint8_t *centers, int64_t *n_patches) {
    FASTID_FORWARD(extract_patches, images, n_images, height, width, mask, size, stride, n_threads,
                   capacity, patches, centers, n_patches);
}

FASTID_API int fastid_index_create(const double *x, int64_t n_samples, int64_t n_features,
                                   int n_threads, fastid_index **index) {
    if (index) *index = NULL;
    FASTID_FORWARD(index_create, x, n_samples, n_features, n_threads, index);
}

FASTID_API int fastid_index_query(const fastid_index *index, const double *queries,
                                  int64_t n_queries, int64_t n_features, int64_t k, int n_threads,
                                  double *distances, int64_t *indices) {
    FASTID_FORWARD(index_query, index, queries, n_queries, n_features, k, n_threads, distances,
                   indices);
}

FASTID_API void fastid_index_free(fastid_index *index) {
    if (index && !fastid_start()) fastid_module.index_free(index);
}
