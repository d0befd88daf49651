"""What the Explore screen works out: the shape of a sweep, the best of many tries, a surface and a hunt."""
