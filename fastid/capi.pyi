"""Holds only C functions: see capi.pxd."""
