"""Where lesions may be: in a whole scan, which is searched in 3D, or in a slice alone."""
