"""Terragrunt, Atmos and Terramate."""

from tests.support import declared, eks, reasons, rules

MODULE = {"modules/eks/main.tf": 'variable "k8s" { default = "1.20" }\n' + eks("var.k8s")}
SOURCE = 'terraform { source = "${get_repo_root()}/modules//eks" }\n'


def test_a_units_inputs_beat_those_that_it_includes(scan):
    run = scan(
        MODULE
        | {
            "live/terragrunt.hcl": SOURCE + 'inputs = { k8s = "1.28" }',
            "live/a/terragrunt.hcl": "include { path = find_in_parent_folders() }",
            "live/b/terragrunt.hcl": 'include { path = find_in_parent_folders() }\ninputs = { k8s = "1.29" }',
        }
    )
    assert declared(run) == ["1.28 live/terragrunt.hcl:2", "1.29 live/b/terragrunt.hcl:2"]
    assert [use["root"] for each in run.json["declarations"] for use in each["usedBy"]] == [
        "live/b",
        "live/a",
    ]


def test_get_env_gives_its_default_and_never_the_real_environment(scan, monkeypatch):
    monkeypatch.setenv("K8S", "1.21")
    run = scan(MODULE | {"live/terragrunt.hcl": SOURCE + 'inputs = { k8s = get_env("K8S", "1.29") }'})
    assert declared(run) == ["1.29 live/terragrunt.hcl:2"]


def test_get_env_in_a_file_name_is_each_file_that_fits(scan):
    inputs = 'inputs = jsondecode(read_tfvars_file("../env/${get_env("ENV", "dev")}.tfvars"))'
    run = scan(
        MODULE
        | {
            "live/terragrunt.hcl": SOURCE + inputs,
            "env/dev.tfvars": 'k8s = "1.28"',
            "env/prod.tfvars": 'k8s = "1.29"',
        }
    )
    assert declared(run) == ["1.28 env/dev.tfvars:1", "1.29 env/prod.tfvars:1"]


def test_extra_arguments_pass_variable_files(scan):
    unit = """
        terraform {
          source = "../modules/eks"
          extra_arguments "vars" {
            optional_var_files = ["${get_terragrunt_dir()}/../v.tfvars", "none.tfvars"]
          }
        }
        inputs = { k8s = "1.21" }
        """
    assert declared(scan(MODULE | {"live/terragrunt.hcl": unit, "v.tfvars": 'k8s = "1.29"'})) == [
        "1.29 v.tfvars:1"
    ]


def test_a_source_chosen_by_the_environment_is_followed_where_it_is_local(scan):
    unit = (
        'terraform { source = get_env("E") == "prod" ? "git::https://example.com/m.git?ref=v1.0.0" : '
        '"../modules/eks" }\n'
    )
    run = scan(MODULE | {"live/terragrunt.hcl": unit + 'inputs = { k8s = "1.29" }'})
    assert declared(run, "amazon-eks") == ["1.29 live/terragrunt.hcl:2"]


def test_a_remote_source_is_judged_if_it_is_known_and_listed_if_not(scan):
    unit = 'terraform {{ source = "tfr:///{}?version=20.0.0" }}\ninputs = {{ cluster_version = "1.29" }}'
    run = scan(
        {
            "a/terragrunt.hcl": unit.format("terraform-aws-modules/eks/aws"),
            "b/terragrunt.hcl": unit.format("example/k/aws"),
        }
    )
    assert declared(run, "amazon-eks") == ["1.29 a/terragrunt.hcl:2"]
    assert [(each["path"], each["line"]) for each in run.json["unclassified"]] == [("b/terragrunt.hcl", 2)]


def test_a_dependencys_output_is_unknown_rather_than_the_default(scan):
    run = scan(MODULE | {"live/terragrunt.hcl": SOURCE + "inputs = { k8s = dependency.a.outputs.k8s }"})
    assert (declared(run), "dependency" in reasons(run)) == ([], True)


def test_generated_requirements_count(scan):
    unit = """
        terraform_version_constraint = "= 1.5.7"
        generate "versions" {
          contents = <<EOF
        terraform {
          required_providers {
            github = { source = "integrations/github", version = "6.7.3" }
          }
        }
        EOF
        }
        """
    run = scan({"terragrunt.hcl": unit, "main.tf": 'resource "github_team" "a" {}'})
    assert rules(run) == ["terraform/end-of-life/1.5 terragrunt.hcl:1"]
    assert declared(run, "terraform-provider/integrations") == ["6.7.3 terragrunt.hcl:6"]


def test_atmos_stacks_reach_their_components(scan):
    run = scan(
        {
            "atmos.yaml": 'stacks: {base_path: stacks, included_paths: ["orgs/**/*"]}',
            "components/terraform/eks/main.tf": MODULE["modules/eks/main.tf"],
            "stacks/catalog/eks.yaml": """
            components:
              terraform:
                base:
                  metadata: {type: abstract}
                  vars: {k8s: "1.28"}
            """,
            "stacks/catalog/unused.yaml": 'components: {terraform: {eks: {vars: {k8s: "1.21"}}}}',
            "stacks/orgs/dev.yaml": """
            import: [catalog/eks, orgs/dev]
            components: {terraform: {blue: {metadata: {component: eks, inherits: [base]}}}}
            """,
            "stacks/orgs/prod.yaml": 'vars: {k8s: "1.29"}\ncomponents: {terraform: {eks: {}}}',
            "stacks/orgs/off.yaml": (
                'components: {terraform: {eks: {metadata: {enabled: false}, vars: {k8s: "1.22"}}}}'
            ),
        }
    )
    assert declared(run) == ["1.28 stacks/catalog/eks.yaml:5", "1.29 stacks/orgs/prod.yaml:1"]


def test_terramates_generated_code_points_at_the_global(scan):
    generated = "// TERRAMATE: GENERATED AUTOMATICALLY DO NOT EDIT\n"
    run = scan(
        {
            "root.tm.hcl": 'import { source = "/imports/*.tm.hcl" }\nglobals "eks" { version = "1.28" }',
            "imports/eks.tm.hcl": 'generate_hcl "main.tf" {\ncontent {\n'
            + eks("tm_try(global.eks.version, null)")
            + "}\n}",
            "a/main.tf": generated + eks('"1.28"'),
            "b/main.tf": generated + eks('"1.29"'),
            "b/stack.tm.hcl": 'globals "eks" { version = "1.29" }',
            "stale/main.tf": generated + eks('"1.27"'),
        }
    )
    assert declared(run) == ["1.27 stale/main.tf:3", "1.28 root.tm.hcl:2", "1.29 b/stack.tm.hcl:1"]
