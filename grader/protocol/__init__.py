"""What crosses the sandbox's wall, in any language: values, types, messages and limits."""
