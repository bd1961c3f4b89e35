"""What running Coterm for a team needs: probes, metrics, logs, backups and a diagnosis."""
