package dev.erebus.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Test;

class SettingTest {
  private static final Path REFERENCE = Path.of("../docs/reference.md");
  private static final String START = "<!-- generated:settings -->\n";
  private static final String END = "<!-- /generated -->";

  @Test
  void theManualHasTheTableOfSettings() throws IOException {
    StringBuilder table = new StringBuilder(START + "| Key | Default | Meaning |\n|---|---|---|\n");
    for (Setting setting : Setting.values()) {
      String fallback = setting.fallback == null ? "" : "`" + setting.fallback + "` ";
      table.append(String.format("| `%s` | %s| %s |\n", setting, fallback, setting.meaning));
    }
    table.append(END);

    if (System.getenv("EREBUS_REWRITE") != null) {
      String page = Files.readString(REFERENCE);
      String replacement = Matcher.quoteReplacement(table.toString());
      Files.writeString(REFERENCE, page.replaceFirst("(?s)" + START + ".*?" + END, replacement));
    }
    assertThat(Files.readString(REFERENCE)).as("make reference rewrites it").contains(table);
  }
}
