# Prints a table, with the packages curl and jsonlite. Run: Rscript counts.R 'protect * from'

patterns <- commandArgs(trailingOnly = TRUE)
url <- Sys.getenv("HEADCOUNT_URL", "http://127.0.0.1:8470")

handle <- curl::new_handle(postfields = jsonlite::toJSON(list(queries = patterns)))
curl::handle_setheaders(
  handle,
  "Content-Type" = "application/json",
  "Authorization" = paste("Bearer", Sys.getenv("HEADCOUNT_TOKEN"))
)
response <- curl::curl_fetch_memory(paste0(url, "/v1/counts"), handle)
reply <- jsonlite::fromJSON(rawToChar(response$content))
if (response$status_code != 200) stop(reply$error$message)

counts <- format(reply$counts, scientific = FALSE, trim = TRUE)
write.table(data.frame(patterns, counts), sep = "\t", quote = FALSE, row.names = FALSE)
