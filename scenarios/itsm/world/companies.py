"""The values of each company's service desk."""

from workfloor.scenarios.company.firms import FIRMS

VALUES = {key: firm.itsm for key, firm in FIRMS.items()}
