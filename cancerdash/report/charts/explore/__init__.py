"""The charts of the Explore screen."""
