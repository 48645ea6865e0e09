"""Users' tables: file formats, notation and the schema."""
