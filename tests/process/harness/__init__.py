"""What the tests need to run a real Settle process, talk to it and break its disk."""
