"""Estimators of intrinsic dimension, one method a file."""
