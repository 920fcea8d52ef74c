"""The former place of `toda_hf.logs.fields`."""

from toda_hf.logs.fields import field_number, field_text, find_field

__all__ = ["field_number", "field_text", "find_field"]
