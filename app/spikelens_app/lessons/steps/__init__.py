"""One module per `key` in lessons.toml. Each has `build_question(context, rng)`."""
