resource "aws_lambda_function" "report" {
  function_name = "report"
  role          = "arn:aws:iam::123456789012:role/report"
  handler       = "index.handler"
  filename      = "report.zip"
  runtime       = "nodejs12.x"
}
