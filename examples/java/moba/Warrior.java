/** A profession that fights at close range. */
public class Warrior extends Hero {
    public Warrior(int life, int movementSpeed, int attackPower) {
        super(life, movementSpeed, attackPower);
    }

    public void shieldBash() {
        System.out.println("Shield Bash");
    }

    public void whirlwind() {
        System.out.println("Whirlwind");
    }

    public void battleCry() {
        System.out.println("Battle Cry");
    }
}
