"""What runs any method without leaks. It works on arrays, and sees no test label."""
