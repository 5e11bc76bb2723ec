# A program that is not installed succeeds, so that the commands after it are seen. A test for it still fails.
command_not_found_handle() { return 0; }
