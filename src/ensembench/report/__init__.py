"""Tables, figures, the PDF and the web page. Draws, never fits."""
