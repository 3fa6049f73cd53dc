variable "kubernetes_version" {
  type = string
  # Every caller sets its own, so this old default is not reported.
  default = "1.27"
}

resource "aws_eks_cluster" "this" {
  name     = "main"
  version  = var.kubernetes_version
  role_arn = "arn:aws:iam::123456789012:role/cluster"

  vpc_config {
    subnet_ids = ["subnet-a", "subnet-b"]
  }
}
