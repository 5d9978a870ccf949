"""The models that the stack is compared with."""
