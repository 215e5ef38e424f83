/** A profession that fights with spells. */
public class Mage extends Hero {
    public Mage(int life, int movementSpeed, int attackPower) {
        super(life, movementSpeed, attackPower);
    }

    public void fireball() {
        System.out.println("Fireball");
    }

    public void frostNova() {
        System.out.println("Frost Nova");
    }

    public void teleport() {
        System.out.println("Teleport");
    }
}
