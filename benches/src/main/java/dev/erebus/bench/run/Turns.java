package dev.erebus.bench.run;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One round in which all JVMs are alive at once, and one at a time runs for a moment. A shared
 * machine's speed drifts from second to second, and this way every variant meets the same drift.
 */
final class Turns implements AutoCloseable {
  private static final double TURN_SECONDS = 0.1;

  private final List<Player> players = new ArrayList<>();

  /** Java cannot send signals, and starting kill for each would take longer than a turn allows. */
  private final Process shell = new ProcessBuilder("sh").redirectErrorStream(true).start();

  private final Writer commands = shell.outputWriter();
  private final BufferedReader replies = shell.inputReader();

  private record Player(
      String variant, Timed trial, JobProcess process, Pauses pauses, Set<Path> flushed) {}

  private Turns() throws IOException {}

  static Map<String, Run> play(Map<String, Timed> trials) throws IOException, InterruptedException {
    try (Turns turns = new Turns()) {
      turns.start(trials);
      double start = JobProcess.now();
      turns.takeTurns(start);
      turns.players.forEach(player -> player.process().halt());
      Map<String, Run> runs = new LinkedHashMap<>();
      for (Player player : turns.players) {
        runs.put(
            player.variant(),
            player.trial().measure(player.process(), start, player.pauses()::without));
      }
      return runs;
    }
  }

  /** Each is paused at its first tuple, so that none has a start on the others. */
  private void start(Map<String, Timed> trials) throws IOException, InterruptedException {
    List<Map.Entry<String, Timed>> shuffled = new ArrayList<>(trials.entrySet());
    Collections.shuffle(shuffled);
    for (Map.Entry<String, Timed> entry : shuffled) {
      Job job =
          entry.getValue().job().with("heartbeat.timeout", "1h").with("pekko.ask.timeout", "1h");
      players.add(
          new Player(
              entry.getKey(),
              entry.getValue(),
              JobProcess.timed(job),
              new Pauses(),
              new HashSet<>()));
    }
    List<Player> starting = new ArrayList<>(players);
    while (!starting.isEmpty()) {
      for (Player player : List.copyOf(starting)) {
        if (player.process().awaitFirstTuple(TURN_SECONDS / starting.size())) {
          pause(player);
          starting.remove(player);
        }
      }
    }
    for (Player player : players) {
      resume(player);
      player.trial().preparation().apply(player.process());
      pause(player);
    }
  }

  private void takeTurns(double start) throws IOException, InterruptedException {
    List<Player> playing = new ArrayList<>(players);

    while (!playing.isEmpty()) {
      Collections.shuffle(playing);
      for (Player player : List.copyOf(playing)) {
        resume(player);
        double endsAt = JobProcess.now() + TURN_SECONDS;
        player.process().channel().flush(player.flushed());
        boolean hasEnded = player.process().awaitEnd(endsAt - JobProcess.now());
        pause(player);
        Pauses pauses = player.pauses();
        double played = pauses.without(JobProcess.now()) - pauses.without(start);
        if (hasEnded || played >= player.trial().seconds()) {
          playing.remove(player);
        }
      }
    }
  }

  private void pause(Player player) throws IOException {
    player.pauses().begin(signal("STOP", player.process()));
  }

  private void resume(Player player) throws IOException {
    player.pauses().end(signal("CONT", player.process()));
  }

  /** Returns when it was sent. The reply may come much later, once the JVM has both cores. */
  private double signal(String name, JobProcess process) throws IOException {
    double sentAt = JobProcess.now();
    if (process.isAlive()) {
      commands.write("kill -s " + name + " " + process.pid() + " 2>/dev/null; echo $?\n");
      commands.flush();
      if (!"0".equals(replies.readLine()) && process.isAlive()) {
        throw new BenchException("taking turns needs a shell that can send SIG" + name);
      }
    }
    return sentAt;
  }

  @Override
  public void close() {
    players.forEach(player -> player.process().close());
    shell.destroy();
  }
}
