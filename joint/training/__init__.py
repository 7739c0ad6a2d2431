"""The LightningModule, the DataModule and the LightningCLI."""
