package corpus;

/** The output of most functions in the corpus. */
public class Out {
  public int i;
  public long l;
  public double d;
  public float f;
  public boolean b;
  public char c = 'c';
  public String s;
  public String t;
  public Integer n;
  public In.Level level;
  public In.Inner inner;
  public String[] all;

  public Out i(int value) {
    i = value;
    return this;
  }

  public Out l(long value) {
    l = value;
    return this;
  }

  public Out d(double value) {
    d = value;
    return this;
  }

  public Out b(boolean value) {
    b = value;
    return this;
  }

  public Out s(String value) {
    s = value;
    return this;
  }

  public Out t(String value) {
    t = value;
    return this;
  }

  public Out n(Integer value) {
    n = value;
    return this;
  }
}
