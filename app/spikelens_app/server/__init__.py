"""The stateless server: the Gradio page, the views, uploads, live listening and `/classify`."""
