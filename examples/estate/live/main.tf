terraform {
  required_version = "~> 1.14.0"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.28"
    }
  }

  backend "s3" {}
}

variable "kubernetes_version" {
  type = string
}

variable "postgres_version" {
  type = string
}

module "cluster" {
  source             = "../modules/cluster"
  kubernetes_version = var.kubernetes_version
}

resource "aws_db_instance" "orders" {
  engine         = "postgres"
  engine_version = var.postgres_version
  instance_class = "db.m7g.large"
}

resource "aws_lambda_function" "thumbnails" {
  function_name = "thumbnails"
  role          = "arn:aws:iam::123456789012:role/thumbnails"
  handler       = "index.handler"
  filename      = "thumbnails.zip"
  runtime       = "nodejs24.x"
}
