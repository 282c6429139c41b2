"""What the tests of gRPC share. The rest is the harness of the process tests."""
