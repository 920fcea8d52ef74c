"""The machinery behind named formats. `toda_hf.logs.vendors` holds the formats, and says how to write one."""
