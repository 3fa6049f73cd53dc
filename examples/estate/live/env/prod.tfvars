kubernetes_version = "1.32"
postgres_version   = "14"
