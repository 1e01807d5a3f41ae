"""A pytest plugin that puts the adapter's classes in place of scikit-dimension's own."""

import sys

import skdim

from fastid import skdim as adapter

for module in [module for name, module in sys.modules.items() if name.startswith("skdim")]:
    for source in (adapter, adapter.id):
        for name in source.__all__:
            if name != "id" and hasattr(module, name):
                setattr(module, name, getattr(source, name))

assert skdim.id.MLE is adapter.id.MLE
