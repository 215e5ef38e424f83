"""Mark a whole class, from the LMS's download to its gradebook."""
