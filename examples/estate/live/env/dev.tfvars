kubernetes_version = "1.36"
postgres_version   = "17"
