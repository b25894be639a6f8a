"""OBSERVE: what one picture shows of a face."""
