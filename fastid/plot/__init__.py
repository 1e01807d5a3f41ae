"""Pictures of plain arrays. Importing this loads matplotlib."""

from .dimension import draw_curve, draw_growth, draw_local, draw_shares, mark_estimate, new_figure

__all__ = ["draw_curve", "draw_growth", "draw_local", "draw_shares", "mark_estimate", "new_figure"]
