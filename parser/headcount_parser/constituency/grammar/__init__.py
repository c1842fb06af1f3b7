"""A latent-variable PCFG after Petrov, Barrett, Thibaux and Klein (2006)."""
