"""From files to a Volume: an axial chest CT in Hounsfield units."""
