"""Whether the installation is well: for a load balancer, and for administrators."""
