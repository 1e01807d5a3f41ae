#include <Python.h>

#include <fastid.h>

static PyObject *dimension(PyObject *self, PyObject *rows) {
    double found;
    int status = fastid_mle((double *)PyBytes_AsString(rows), PyBytes_Size(rows) / 24, 3, 20, &found);
    if (status) return PyErr_Format(PyExc_ValueError, "%s", fastid_strerror(status));
    return PyFloat_FromDouble(found);
}

static PyMethodDef methods[] = {{"dimension", dimension, METH_O, NULL}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "extension", NULL, -1, methods};

PyMODINIT_FUNC PyInit_extension(void) { return PyModule_Create(&module); }
