"""Clusters of real processes, and the clients that load them."""
