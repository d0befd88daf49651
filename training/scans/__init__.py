"""Training and measuring the 3D detector, on whole scans."""
