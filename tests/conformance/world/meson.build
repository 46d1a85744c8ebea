# The groups that hold for a world as a whole.
