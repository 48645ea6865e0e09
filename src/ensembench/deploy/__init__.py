"""The exported model, and its predictions for new rows."""
