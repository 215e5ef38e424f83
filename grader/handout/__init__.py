"""What a student is given, made from the spec: the handout and the template."""
