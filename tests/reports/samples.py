"""Repositories that the tests of several formats scan."""

import json

SECRET = "hunter2-do-not-print"


def cluster(version, name="this"):
    return f'resource "aws_eks_cluster" "{name}" {{\n  version = "{version}"\n}}\n'


# One version that travels from a variable file, through a local, to a resource.
TRAVELLING = {
    "live/terraform.tfvars": 'release = "1.32"\n',
    "live/main.tf": """
        variable "release" {}
        locals {
          kubernetes = var.release
        }
        resource "aws_eks_cluster" "this" {
          version = local.kubernetes
        }
    """,
}

PLAN = {
    "format_version": "1.2",
    "variables": {"password": {"value": SECRET}},
    "terraform_version": "1.3.0",
    "planned_values": {"root_module": {}},
    "configuration": {"root_module": {}},
}

CONFLICT = {
    "app/main.tf": """
        terraform {
          backend "s3" {}
          required_providers {
            aws = { source = "hashicorp/aws", version = "~> 6.0" }
          }
        }
        module "network" {
          source = "./network"
        }
    """,
    "app/network/main.tf": """
        terraform {
          required_providers {
            aws = { source = "hashicorp/aws", version = ">= 5.0, < 6.0" }
          }
        }
    """,
}

HOSTILE_FOLDER = "a b|`x` [c](http:evil.example) <img src=x> @team www.evil.example {0} é"

# Something for every part of a report.
MIXED = {
    **TRAVELLING,
    **CONFLICT,
    f"{HOSTILE_FOLDER}/eks.tf": cluster("1.24"),
    "\x1b[31m\n# red/eks.tf": cluster("1.24"),
    "tools/.terraform-version": "1.3.0\n",
    "db/main.tf": f"""
        locals {{
          db = {{ password = "{SECRET}", release = "11.22" }}
        }}
        resource "aws_db_instance" "this" {{
          engine         = "postgres"
          engine_version = local.db.release
        }}
    """,
    "unknown/main.tf": 'resource "aws_eks_cluster" "this" {\n  version = data.external.a.result.b\n}\n',
    "broken/main.tf": f'locals {{\n  password = "{SECRET}\n',
    "prod.tfplan.json": json.dumps(PLAN),
}
