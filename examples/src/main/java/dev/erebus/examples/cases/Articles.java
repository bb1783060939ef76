package dev.erebus.examples.cases;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** For each author, the titles of their articles in one journal. */
public final class Articles {
  /** The people and titles are invented. */
  public static final List<Article> ARTICLES =
      List.of(
          new Article("Sketches of Skewed Streams", "VLDB J.", "Lindqvist", "Okafor", "Tanaka"),
          new Article("Joins under Disorder", "VLDB Journal", "Okafor", "Tanaka"),
          new Article("A Calculus of Clocks", "Acta Inf.", "Okafor"));

  private Articles() {}

  static void build(StreamExecutionEnvironment env) {
    DataStream<Credit> credits =
        NestedCases.source(env, "Articles", ARTICLES, Article.class)
            .flatMap(Articles::flatten)
            .returns(Credit.class)
            .name("Flatten")
            .filter(credit -> credit.journal.equals("VLDB Journal"))
            .name("InJournal");
    Shop.print(
        NestedCases.grouped(
            credits, credit -> credit.author, credit -> credit.title, Works::new, Works.class));
  }

  private static void flatten(Article article, Collector<Credit> out) {
    for (String author : article.authors) {
      out.collect(new Credit(author, article.title, article.journal));
    }
  }

  public static final class Article implements Serializable {
    private static final long serialVersionUID = 1L;

    public String title;
    public String journal;
    public String[] authors;

    public Article() {}

    Article(String title, String journal, String... authors) {
      this.title = title;
      this.journal = journal;
      this.authors = authors;
    }
  }

  public static final class Credit {
    public String author;
    public String title;
    public String journal;

    public Credit() {}

    Credit(String author, String title, String journal) {
      this.author = author;
      this.title = title;
      this.journal = journal;
    }
  }

  public static final class Works {
    public String author;
    public String[] titles;

    public Works() {}

    Works(String author, String... titles) {
      this.author = author;
      this.titles = titles;
    }

    @Override
    public String toString() {
      return author + ": " + Arrays.toString(titles);
    }
  }
}
