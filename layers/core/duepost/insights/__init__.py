"""How posts did: collecting their figures from Threads, and reporting on them."""
