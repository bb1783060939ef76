package java.io;

/** Stands for the JDK's, whose class files are not in a folder. */
public interface Serializable {}
