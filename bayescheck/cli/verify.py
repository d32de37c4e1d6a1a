"""`bayescheck verify`."""

import click


@click.command()
@click.argument("family")
@click.argument("proof")
def verify(family: str, proof: str) -> None:
    """Check a saved PROOF against its FAMILY."""
    import bayescheck

    found = bayescheck.verify_proof(bayescheck.load(family), proof)
    click.echo(found)
    raise click.exceptions.Exit(0 if found else 1)
