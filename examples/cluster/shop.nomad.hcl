# Three copies of a small stack. Each client needs ptyard and Node on its PATH, and the raw_exec driver.
#
#   nomad job run shop.nomad.hcl
#   ptyard --host nomad://shop
job "shop" {
  group "shop" {
    count = 3

    spread {
      attribute = "${node.unique.id}"
    }

    task "stack" {
      driver = "raw_exec"

      config {
        command = "ptyard"
        args    = ["up", "--plain", "-f", "local/ptyard.yaml"]
      }

      # A home for each allocation, or those on one machine would each show them all.
      env {
        PTYARD_HOME = "${NOMAD_TASK_DIR}/home"
      }

      template {
        destination = "local/ptyard.yaml"
        data        = <<-YAML
          name: shop
          processes:
            worker:
              command: echo "working on {{ env "node.unique.name" }}"; exec cat
              ready: { log: working }
              restart: always
        YAML
      }

      # Time for the stack to stop in order.
      kill_signal  = "SIGTERM"
      kill_timeout = "20s"
    }
  }
}
