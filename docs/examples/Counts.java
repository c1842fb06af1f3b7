// Prints a reply in JSON, with nothing but the JDK. Run: java Counts.java 'protect * from'

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Collectors;

public class Counts {
    public static void main(String[] patterns) throws Exception {
        String url = System.getenv().getOrDefault("HEADCOUNT_URL", "http://127.0.0.1:8470");
        String query = Arrays.stream(patterns)
                .map(pattern -> "q=" + URLEncoder.encode(pattern, StandardCharsets.UTF_8))
                .collect(Collectors.joining("&"));
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/v1/counts?" + query))
                .header("Authorization", "Bearer " + System.getenv("HEADCOUNT_TOKEN"))
                .build();
        // By default Java offers to upgrade to HTTP/2, which the server does not speak.
        HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            System.err.println(response.body());
            System.exit(1);
        }
        System.out.println(response.body());
    }
}
